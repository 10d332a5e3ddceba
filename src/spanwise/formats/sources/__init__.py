"""The text inside files that are not plain text: web pages, PDF, Word and workbooks."""
