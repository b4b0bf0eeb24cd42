package verify

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

var errOtherMode = errors.New("its record and " + runlog.RunFile + " disagree on whether the endpoint was the mock")

// service gives the address at which the SDK finds a service by itself.
type service func(region string, fips, dualStack bool) (url.URL, error)

func stsAt(region string, fips, dualStack bool) (url.URL, error) {
	found, err := sts.NewDefaultEndpointResolverV2().ResolveEndpoint(context.Background(),
		sts.EndpointParameters{Region: &region, UseFIPS: &fips, UseDualStack: &dualStack})
	return found.URI, err
}

func bedrockAt(region string, fips, dualStack bool) (url.URL, error) {
	found, err := bedrockruntime.NewDefaultEndpointResolverV2().ResolveEndpoint(context.Background(),
		bedrockruntime.EndpointParameters{Region: &region, UseFIPS: &fips, UseDualStack: &dualStack})
	return found.URI, err
}

// checkEndpoint holds an endpoint's kind to the run's label, and to its address.
func (a *audit) checkEndpoint(endpoint bedrock.Endpoint, of service, region string) error {
	switch {
	case endpoint.IsMock() != a.run.Mock:
		return errOtherMode
	case endpoint.IsMock():
		return nil
	case endpoint.Kind == bedrock.Custom:
		a.believe("calls went to a custom endpoint, and nothing on record shows that AWS was behind it")
		return nil
	}
	for _, fips := range []bool{false, true} {
		for _, dualStack := range []bool{false, true} {
			address, err := of(region, fips, dualStack)
			if err == nil && endpoint == (bedrock.Endpoint{URL: address.String(), Kind: bedrock.AWS}) {
				return nil
			}
		}
	}
	return fmt.Errorf("its endpoint is labelled %q, but %q is not AWS's in the region %q",
		endpoint.Kind, endpoint.URL, region)
}

// checkAnswers finds the mock's answers, by the ids that it gives them, in a journal which is not labelled so.
func checkAnswers(history *episode.History) error {
	fromMock := func(send episode.Send) bool { return strings.HasPrefix(send.RequestID, "mock-") }
	if !history.Endpoint.IsMock() && slices.ContainsFunc(history.Sends(), fromMock) {
		return errors.New("its answers are the mock's, but the run is not labelled so")
	}
	return nil
}
