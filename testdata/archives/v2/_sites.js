SIM.sites([{"name":"www.example.com","hosts":["www.example.com","example.com"]}]);
