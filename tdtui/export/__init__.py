"""Files that users take away: tables, traces and pictures."""
