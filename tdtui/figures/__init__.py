"""The book's figures in the terminal."""
