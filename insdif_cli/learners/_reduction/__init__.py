"""Multi-label problems as many single-label ones."""
