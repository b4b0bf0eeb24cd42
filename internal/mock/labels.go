package mock

import (
	"fmt"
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
		return nil, fmt.Errorf("requestMetadata should be a JSON object of at most %d texts that match %s",
			maxLabels, labelText)
	}
	return found, nil
}

// send counts the times that this request has been sent, from 1.
func (l labels) send() int {
	number, _ := strconv.Atoi(l["send"])
	return max(number, 1)
}
