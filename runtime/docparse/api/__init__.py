"""Resources and options: the one source of CRDs, flags and reference docs."""
