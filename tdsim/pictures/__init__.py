"""Pictures for slides and notebooks. `plot()` and `--out` both come here.

value_table, panels, learning_curves    what is to be drawn, as plain data
drawing                                 the way in, which makes sure of matplotlib
board                                   cells, numbers and arrows
grids, games, lines, graphs, listing    a picture for each kind of world; `worlds` chooses
charts                                  curves
"""
