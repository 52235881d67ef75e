"""The web viewer: its pages, and the frames and statistics of a recorded match."""
