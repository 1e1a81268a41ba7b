"""What texts mean to a pretrained sentence encoder: the setting `encoder`."""
