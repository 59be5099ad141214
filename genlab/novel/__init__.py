"""The main job: a GPT that learns a book and writes in its manner, and comparing several."""
