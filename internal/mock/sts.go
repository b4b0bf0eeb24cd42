package mock

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
)

// principals are the ARNs that STS can answer with. An assumed role's ends in an e-mail address, as real ones can.
var principals = map[string]string{
	"assumed_role": "arn:aws:sts::{account}:assumed-role/mock-evaluator/someone@example.com",
	"user":         "arn:aws:iam::{account}:user/mock-evaluator",
	"root":         "arn:aws:iam::{account}:root",
	"empty":        "",
}

func arnOf(principal, account string) string {
	return strings.Replace(principals[principal], "{account}", account, 1)
}

const (
	identityXML = `<GetCallerIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><GetCallerIdentityResult>` +
		`<Arn>%s</Arn><UserId>MOCKUSER</UserId><Account>%s</Account></GetCallerIdentityResult>` +
		`<ResponseMetadata><RequestId>%s</RequestId></ResponseMetadata></GetCallerIdentityResponse>`
	errorXML = `<ErrorResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/">` +
		`<Error><Type>Sender</Type><Code>%s</Code><Message>%s</Message></Error><RequestId>%s</RequestId></ErrorResponse>`
)

func (s *Server) sts(w http.ResponseWriter, r *http.Request, body []byte) {
	s.watch(AtSTS, r, body)
	who, err := authenticate(r, body, "sts")
	id := w.Header().Get(requestIDHeader)
	refuse := func(e awsError) {
		message := html.EscapeString(s.quoteCaller(e.message, who))
		send(w, e.status, "text/xml", fmt.Appendf(nil, errorXML, e.name, message, id))
	}
	if err != nil {
		refuse(awsError{http.StatusForbidden, "SignatureDoesNotMatch", err.Error()})
		return
	}
	form, _ := url.ParseQuery(string(body))
	if form.Get("Action") == "AssumeRole" {
		send(w, http.StatusOK, "text/xml", assumedRole(who.account))
		return
	}
	if form.Get("Action") != "GetCallerIdentity" {
		const message = "the mock answers only GetCallerIdentity and AssumeRole"
		refuse(awsError{http.StatusBadRequest, "InvalidAction", message})
		return
	}
	fault := s.faultAt(AtSTS, int(s.stsCalls.Add(1)), subject{})
	fault.askToWait(w)
	if e, ok := stsErrors[fault.kind]; ok {
		refuse(e.saying(fault.message))
	} else if !breakWire(w, r, fault) {
		arn := html.EscapeString(arnOf(s.scenario.principal, who.account))
		send(w, http.StatusOK, "text/xml", fmt.Appendf(nil, identityXML, arn, html.EscapeString(who.account), id))
	}
}
