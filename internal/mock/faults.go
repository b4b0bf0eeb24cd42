package mock

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// Faults other than an error from AWS.
const (
	hang          = "hang"
	dropped       = "dropped_connection"
	cutOff        = "cut_off_body"
	notJSON       = "not_json"
	internalError = "internal_error"
	scriptFails   = "script_fails"
	damagedPNG    = "damaged_png"
	wrongSize     = "wrong_size"
)

// awsError is an error as AWS names it. {arn} in the message stands for the caller's ARN.
type awsError struct {
	status        int
	name, message string
}

func (e awsError) saying(message string) awsError {
	e.message = cmp.Or(message, e.message)
	return e
}

const statusOverloaded = 529

var bedrockErrors = map[string]awsError{
	"throttling":          {http.StatusTooManyRequests, "ThrottlingException", "Too many requests, please wait before trying again."},
	"quota_exceeded":      {http.StatusBadRequest, "ServiceQuotaExceededException", "The request exceeds the service quota of the account."},
	"access_denied":       {http.StatusForbidden, "AccessDeniedException", "User: {arn} is not authorized to perform: bedrock:InvokeModel"},
	"expired_token":       {http.StatusForbidden, "ExpiredTokenException", "The security token included in the request is expired"},
	"not_found":           {http.StatusNotFound, "ResourceNotFoundException", "The model was not found."},
	"validation":          {http.StatusBadRequest, "ValidationException", "The request is not valid."},
	"model_not_ready":     {http.StatusTooManyRequests, "ModelNotReadyException", "The model is not ready to serve requests."},
	"model_timeout":       {http.StatusRequestTimeout, "ModelTimeoutException", "The model timed out."},
	"model_error":         {http.StatusFailedDependency, "ModelErrorException", "The model failed to process the request."},
	internalError:         {http.StatusInternalServerError, "InternalServerException", "The server met an internal error."},
	"service_unavailable": {http.StatusServiceUnavailable, "ServiceUnavailableException", "The service is unavailable."},
	"overloaded":          {statusOverloaded, "overloaded_error", "Overloaded"},
	"daily_quota":         {http.StatusTooManyRequests, "ThrottlingException", "Too many tokens per day."},
}

var stsErrors = map[string]awsError{
	"throttling":    {http.StatusBadRequest, "Throttling", "Rate exceeded"},
	"access_denied": {http.StatusForbidden, "AccessDenied", "User: {arn} is not authorized to perform: sts:GetCallerIdentity"},
	"expired_token": {http.StatusForbidden, "ExpiredToken", "The security token included in the request is expired"},
	internalError:   {http.StatusInternalServerError, "InternalFailure", "The server met an internal error."},
}

// kindsAt lists the faults that can happen at a place.
func kindsAt(place Place) []string {
	kinds := []string{internalError, scriptFails}
	switch place {
	case AtSTS:
		kinds = slices.Sorted(maps.Keys(stsErrors))
	case AtPreflight, AtEpisode:
		kinds = slices.Sorted(maps.Keys(bedrockErrors))
	case AtScreenshot:
		kinds = []string{internalError, damagedPNG, wrongSize}
	}
	return append(kinds, hang, dropped, cutOff, notJSON)
}

// breakWire acts out the faults that any server can have, and says whether it has dealt with the request.
func breakWire(w http.ResponseWriter, r *http.Request, f fault) bool {
	switch f.kind {
	case notJSON:
		send(w, http.StatusOK, "text/html", []byte("<html><body>This is not the answer you asked for.</body></html>"))
		return true
	case hang:
		<-r.Context().Done()
	case cutOff:
		w.Header().Set("Content-Length", "1000")
		_, _ = w.Write([]byte("{"))
		_ = http.NewResponseController(w).Flush()
	case dropped:
	default:
		return false
	}
	panic(http.ErrAbortHandler) // net/http's way to close a connection without a word
}

func (s *Server) quoteCaller(message string, who caller) string {
	return strings.ReplaceAll(message, "{arn}", arnOf(s.scenario.principal, who.account))
}
