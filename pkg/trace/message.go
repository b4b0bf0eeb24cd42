package trace

import (
	"fmt"
	"strconv"
	"strings"
)

// maxPublicBytes is the longest text that a record repeats. Anything longer is content and no id or ref.
const maxPublicBytes = 200

// withheld stands in a record for text that it may not repeat. A digest would let a short secret be guessed.
const withheld = "[withheld]"

// phrase is wording of the validator's own, which message prints as it is.
// A plain string is taken to be from the bundle: it is quoted, or withheld.
type phrase string

// message is the one way for a bundle's text to reach a finding, so that none repeats a secret.
func message(format string, args ...any) string {
	shown := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			shown[i] = strconv.Quote(orWithheld(arg))
		case Row:
			shown[i] = describe(arg)
		default:
			shown[i] = arg
		}
	}
	return fmt.Sprintf(format, shown...)
}

func describe(row Row) string {
	table, id := row.identity()
	return fmt.Sprintf("%s %q (%s:%d)", table.subject, orWithheld(id), table.file, row.where().line)
}

// orWithheld gives a bundle's text if a record may repeat it, and withheld if not.
func orWithheld(text string) string {
	if len(text) > maxPublicBytes || mayContainLocalPath(text) || nonPublicIn([]byte(text)) != "" {
		return withheld
	}
	return strings.Clone(text) // so that a record does not keep the rows beside it in memory
}
