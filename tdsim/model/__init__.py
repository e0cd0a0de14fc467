"""What a world is: a finite Markov decision process, and where its states lie."""
