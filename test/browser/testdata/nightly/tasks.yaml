- id: spreadsheet-with-the-quarterly-totals-1
  domain: calc
  instruction: |
    Open the sheet and add up the
    quarterly revenue.
- id: spreadsheet-with-the-quarterly-totals-2
  domain: calc
  instruction: >-
    Open the sheet, find the table that holds the sales of each region, put a row of totals under it, make that row
    bold, give it a thin border on top, freeze the first row and the first column, and when all of that is done,
    save it as a template.
- {id: crop, name: Trim the holiday photo, domain: gimp, instruction: Cut the picture to a square.}
- {id: zoom, domain: gimp, instruction: Look closely.}
- {id: outage, domain: os, instruction: Meet an outage.}
- {id: leak, instruction: Keep a secret.}
