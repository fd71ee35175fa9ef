"""What each command does, as functions. `excelnn` itself offers them, and imports each on first use."""
