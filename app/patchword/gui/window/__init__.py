"""The main window and its frame: menus, toolbar, status bar and the two central pages."""
