"""What people look at: tables and progress on a terminal, and documents in a notebook."""
