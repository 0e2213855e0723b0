"""The `anfis` family: first-order Sugeno networks, learned by Jang's hybrid rule or evolved."""
