"""What a scheduled run does: take in new files, reproduce the pipeline, and record a version."""
