"""How large a world may be. Each is checked before the memory is spent."""

MAX_SIDE = 300  # rows or columns of a map
MAX_SYMBOLS = 10_000  # kinds of cell
MAX_STATES = 100_000
MAX_ACTIONS = 1_000  # names of actions
MAX_PAIRS = 1_000_000  # states times the most actions that any has
MAX_OUTCOMES = 8_000_000  # the largest grid with nine moves, slip and gusts has 7,290,000
MAX_REWARD = 1e9
LAST_CHANGE = 10**9  # the latest step at which walls can move
MAX_FILE_BYTES = 4_000_000
MAX_SYMBOL_LENGTH = 24  # any float fits
MAX_NAME_LENGTH = 80
MAX_TEXT_LENGTH = 2_000
