"""What every package needs: errors, limits, files, folders, the machine, wording and options."""
