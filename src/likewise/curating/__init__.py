"""Tags, labellings, and the audits that measure how accurate they are."""
