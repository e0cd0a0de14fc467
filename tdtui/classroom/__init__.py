"""The classroom: students watch the instructor's screen, answer questions and take copies.

`presenter` is the instructor's screen, which is called the stage. It runs on the main thread.
`server` holds the connections, on a thread and an event loop of its own. `copies` runs each
student's own copy in a confined process. The modules beside them are what they share.
"""
