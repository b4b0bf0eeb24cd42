package bedrock

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"golang.org/x/sync/semaphore"
)

// signIn holds the credentials that all clients of one caller share, and replaces them when AWS calls them expired.
type signIn struct {
	config aws.Config
	// principal tells whether fresh credentials are those of the caller that STS checked.
	principal [sha256.Size]byte
	// turn guards credentials. Unlike a mutex, it can be given up on.
	turn        *semaphore.Weighted
	credentials *checkedCredentials
	// notedRegions are those that NoteRegion has spoken of.
	notedRegions sync.Map
}

type checkedCredentials struct {
	provider aws.CredentialsProvider
	expired  atomic.Bool
}

func newSignIn(config aws.Config, callerARN string) *signIn {
	return &signIn{
		config: config, principal: fingerprint(callerARN),
		turn: semaphore.NewWeighted(1), credentials: &checkedCredentials{provider: config.Credentials},
	}
}

// fingerprint leaves out the name of a role's session, which can change each time that the role is assumed.
func fingerprint(callerARN string) [sha256.Size]byte {
	if strings.Contains(callerARN, ":assumed-role/") {
		callerARN = path.Dir(callerARN)
	}
	return sha256.Sum256([]byte(callerARN))
}

// current gives the credentials for a call.
func (s *signIn) current(ctx context.Context) (*checkedCredentials, *Failure) {
	if s.turn.Acquire(ctx, 1) != nil {
		cause, message := unanswered(ctx, "Bedrock")
		return nil, &Failure{Cause: cause, Message: message}
	}
	defer s.turn.Release(1)
	if s.credentials.expired.Load() {
		if failure := s.renew(ctx); failure != nil {
			return nil, failure
		}
	}
	failure := findCredentials(ctx, s.credentials.provider)
	s.credentials.expired.CompareAndSwap(false, failure != nil && failure.Cause == ExpiredCredentials)
	return s.credentials, failure
}

// renew fetches fresh credentials, and takes them if STS says that they are the same principal's.
func (s *signIn) renew(ctx context.Context) *Failure {
	config := s.config
	// The SDK reads keys from a file only as it loads, and a user's tool may have written fresh ones there.
	if reload := settingsOf(config).reload; reload != nil {
		fresh, err := reload(ctx)
		if err != nil {
			return &Failure{Cause: ExpiredCredentials, Message: "the AWS credentials expired, and " + err.Error()}
		}
		config.Credentials = fresh.Credentials
	} else if cache, ok := config.Credentials.(*aws.CredentialsCache); ok {
		cache.Invalidate()
	}
	_, callerARN, failure := askSTS(ctx, config)
	if failure != nil {
		return failure
	}
	if fingerprint(callerARN) != s.principal {
		return &Failure{Cause: Denied, Message: "the AWS credentials expired, and the fresh ones are not those of " +
			"the caller that STS checked; sign in as that caller again, or resume the run to have the new one checked"}
	}
	s.credentials = &checkedCredentials{provider: config.Credentials}
	return nil
}

// findCredentials has the SDK fetch credentials, unless it holds some that are still good.
func findCredentials(ctx context.Context, provider aws.CredentialsProvider) *Failure {
	why := "none in the environment, a profile or an instance role"
	if provider != nil {
		_, err := provider.Retrieve(ctx)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			cause, message := unanswered(ctx, "the source of the AWS credentials")
			return &Failure{Cause: cause, Message: message}
		// An instance role is the SDK's last resort, so its error says only that all else was absent.
		case !strings.Contains(err.Error(), "no EC2 IMDS role found"):
			why = quote(innermost(err).Error())
		}
	}
	const remedy = "sign in as the AWS CLI would, or try the plan with --dry-run"
	message := fmt.Sprintf("found no usable AWS credentials (%s); %s", why, remedy)
	return &Failure{Cause: ExpiredCredentials, Message: message}
}
