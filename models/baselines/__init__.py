"""What the papers' networks are measured against."""
