module example.com/teamplan

go 1.26.0
