"""Folders, tables and known layouts to images, labels and subjects."""
