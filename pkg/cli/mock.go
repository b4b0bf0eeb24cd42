package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cuaplan/cuaplan/internal/mock"
)

func mockCommand(app *app) *cobra.Command {
	var address, scenario string
	command := &cobra.Command{
		Use:   "mock",
		Short: "Serve the mock STS, Bedrock and desktop on one loopback port",
		Long: `Serve the mock STS, Bedrock and desktop on one loopback port, for any client, until Ctrl-C.
Stdout gets the URL, which is both the AWS endpoint and a slot.`,
		Example: `  cuaplan mock
  cuaplan mock --listen 5000 --scenario throttled.yaml`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return app.mock(command.Context(), address, scenario) },
	}
	command.Flags().StringVar(&address, "listen", mock.AnyPort, "a port or a loopback `ADDR`; port 0 picks a free one")
	command.Flags().StringVar(&scenario, "scenario", "", "a `FILE` with the mock's turns, screenshots and faults")
	return command
}

func (a *app) mock(ctx context.Context, address, scenarioFile string) error {
	scenario, err := loadScenario(scenarioFile)
	if err != nil {
		return usageError{err}
	}
	server, err := mock.Start(address, scenario)
	if errors.Is(err, mock.ErrAddress) {
		return usageError{fmt.Errorf("--listen %w", err)}
	} else if err != nil {
		return err
	}
	defer server.Close()
	fmt.Fprintln(a.stdout, server.URL)
	fmt.Fprint(a.stderr, "The mock STS, Bedrock and desktop are running. Ctrl-C stops them. In another shell:\n\n")
	for _, setting := range server.Exports() {
		fmt.Fprintln(a.stderr, "  export", setting)
	}
	fmt.Fprintf(a.stderr, "  cuaplan run plans/rename-folder.yaml --set slot=%s\n", server.URL)
	<-ctx.Done()
	return nil
}
