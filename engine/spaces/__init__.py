"""Search spaces: genome to design to network."""
