"""OBO files and OBO Graphs JSON."""
