"""Training: the recipe for a text and a budget, the loop that follows it, and its device."""
