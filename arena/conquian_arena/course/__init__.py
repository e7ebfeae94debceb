"""A course: downloads and class lists, grades, feedback and `similar`."""
