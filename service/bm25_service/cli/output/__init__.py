"""What the commands print, as text that is safe for a terminal."""
