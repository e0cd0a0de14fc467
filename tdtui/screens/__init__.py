"""What every screen is built from: a drawn screen, a page of text and dialogs."""
