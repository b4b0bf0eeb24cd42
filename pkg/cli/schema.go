package cli

import (
	"github.com/spf13/cobra"

	"github.com/cuaplan/cuaplan/pkg/trace"
)

func schemaCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of plans, with which editors complete and check them",
		Example: "  cuaplan schema > plans/plan.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			schema, err := app.stages.Schema()
			if err == nil {
				_, err = app.stdout.Write(schema)
			}
			return err
		},
	}
	command.AddCommand(bundleSchemaCommand(app))
	return command
}

func bundleSchemaCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:     "bundle [FILE]",
		Short:   "Print the JSON Schema of a trace bundle, or of one of its files",
		Example: "  cuaplan schema bundle > bundle.schema.json\n  cuaplan schema bundle action_trace.json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			file := ""
			if len(args) > 0 {
				file = args[0]
			}
			schema, err := trace.JSONSchema(file)
			if err != nil {
				return usageError{err}
			}
			_, err = app.stdout.Write(schema)
			return err
		},
	}
}
