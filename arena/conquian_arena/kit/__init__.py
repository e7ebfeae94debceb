"""What a league hands out to bots' authors: this release, a starter, its settings and a manual."""
