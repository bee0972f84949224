"""The recogniser: pictures and videos in, measured faces and their records out."""
