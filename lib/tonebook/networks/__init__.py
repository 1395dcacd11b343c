"""Find, load and run pre-trained networks."""
