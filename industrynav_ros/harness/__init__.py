"""Running any evaluation: rows, resume, the cost limit, the engines, intervals and reports."""
