"""The classroom: a stage that students watch over SSH or in a browser, and take copies of.

The stage is a Textual app on the main thread. The hall, which holds the connections, has a thread
and an event loop of its own. Each own copy is a process, forked by the nursery.
"""
