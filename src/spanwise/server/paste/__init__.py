"""The page to paste text into, and the routes that only it calls."""
