package cli

import "github.com/spf13/cobra"

func schemaCommand(app *app) *cobra.Command {
	return &cobra.Command{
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
}
