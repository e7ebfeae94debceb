"""Reading what people write: settings files, times and sizes, and the checks on their values."""
