"""The server: it admits students over SSH or from a browser, and sends them the stage."""
