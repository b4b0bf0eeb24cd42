turns: [{text: Done.}]
