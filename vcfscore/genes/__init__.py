"""Gene models, the packs that hold them, and the consequence caller."""
