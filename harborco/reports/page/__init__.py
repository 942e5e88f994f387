"""The report as a folder: its page, the transcript viewer, and the files of tables and figures."""
