"""Characters, colours, boxes and charts. Nothing here knows what a simulator is."""
