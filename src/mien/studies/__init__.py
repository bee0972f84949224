"""All that is made from records: timelines, events, baselines and their statistics."""
