"""What a report says and draws of any paper's figures and claims."""
