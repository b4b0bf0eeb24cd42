package mock

import (
	"errors"
	"net/http"
	"regexp"
	"strconv"

	"github.com/go-json-experiment/json"
)

// labels are a call's request metadata. The mock reads two: "episode" and "send".
type labels map[string]string

const maxLabels = 16

var labelText = regexp.MustCompile(`^[a-zA-Z0-9\s:_@$#=/+,.-]{0,256}$`)

func labelsOf(r *http.Request) (labels, error) {
	header := r.Header.Get("X-Amzn-Bedrock-Request-Metadata")
	if header == "" {
		return nil, nil
	}
	var found labels
	valid := json.Unmarshal([]byte(header), &found) == nil && len(found) <= maxLabels
	for key, value := range found {
		valid = valid && key != "" && labelText.MatchString(key) && labelText.MatchString(value)
	}
	if !valid {
		return nil, errors.New("requestMetadata should be a JSON object of at most 16 texts that match " + labelText.String())
	}
	return found, nil
}

// send counts the times that this request has been sent, from 1.
func (l labels) send() int {
	number, _ := strconv.Atoi(l["send"])
	return max(number, 1)
}
