"""Questions about a run: what to ask, the page that asks it, and how an answer is judged."""
