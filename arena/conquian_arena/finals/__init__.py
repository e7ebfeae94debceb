"""A league's finals: who qualifies, the stages, and the report with its pages."""
