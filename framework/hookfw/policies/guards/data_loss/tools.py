"""What each tool can destroy. A row is the programs' names, then patterns parted by commas.

A pattern gives the subcommand, as globs, and options that must be there. `a|b` is either word,
`**` skips words, `!x` must not be there, and an empty pattern fits every use.
These are plain strings, so that a call that names none of the programs pays nothing for them.
"""

# These reset the database that their environment or settings choose.
FRAMEWORKS = {
    "prisma": "migrate reset, db push --force-reset|--accept-data-loss",
    "drizzle-kit": "push* --force",
    "sequelize sequelize-cli": "db:drop|db:migrate:undo:all|db:seed:undo:all",
    "typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm": "schema:drop",
    "mikro-orm": "migration:fresh, schema:drop|schema:fresh --run|-r",
    "knex": "migrate:rollback --all",
    "ace": "migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate",
    "payload": "migrate:fresh|migrate:reset|migrate:refresh",
    "redwood rw blitz": "prisma migrate reset",
    "meteor": "reset --db",
    "rails rake hanami": "** db:drop*|db:reset*|db:purge*|db:truncate_all|db:migrate:reset"
    "|db:schema:load*|db:structure:load|db:seed:replant|db:setup, db:migrate VERSION=0, db drop",
    "manage.py django-admin django": "flush|reset_db|reset_schema, migrate * zero !--fake|--plan",
    "alembic": "downgrade base !--sql",
    "flask": "db downgrade base !--sql, db drop|reset, drop-db|reset-db",
    "artisan": "migrate:fresh|migrate:refresh|migrate:reset|db:wipe",
    "console doctrine": "doctrine:database:drop|doctrine:schema:drop|d:d:d|d:s:d --force|-f,"
    " doctrine:fixtures:load|d:f:l !--append, orm:schema-tool:drop --force",
    "wp": "db reset|drop|clean, site empty",
    "drush": "sql-drop|sql:drop|sql-create|sql:create|site-install|site:install|si",
    "mix": "** ecto.drop|ecto.reset|ash.reset, ecto.rollback --all",
    "dotnet dotnet-ef": "** database drop, ** database update 0",
    "diesel sqlx": "database reset|drop, db reset|drop, migration revert|redo --all",
    "sea-orm-cli": "migrate fresh|refresh|reset",
    "flyway": "** clean",
    "liquibase": "dropAll|drop-all",
    "mvn mvnw gradle gradlew": "** flyway:clean|*flywayClean|liquibase:dropAll",
    "migrate": "drop, down -all|--all",
    "goose": "** reset, ** down-to 0",
    "dbmate": "drop",
    "atlas": "schema clean",
    "supabase": "db reset",
    "pg_restore": "--clean|-c -d|--dbname",
    "mongorestore": "--drop",
    "redis-cli valkey-cli keydb-cli": "flushall|flushdb|FLUSHALL|FLUSHDB|FlushAll|FlushDB",
    "etcdctl": "del --prefix|--from-key",
    "consul": "kv delete -recurse",
    "firebase": "firestore:delete -r|--recursive|--all-collections, database:remove",
    "heroku": "pg:reset|pg:backups:restore",
}

# These drop the databases that they name.
DATABASES = {
    "dropdb pg_dropcluster": "",
    "mysqladmin mariadb-admin": "drop",
    "turso": "db|group destroy",
    "pscale": "database|db|branch delete",
    "neon neonctl": "databases|database|db|branches|branch delete, branches|branch reset",
    "wrangler": "d1 delete",
    "influx": "bucket delete",
    "bq": "rm",
}

# These remove the volumes that they name, or else all of a project or an engine.
VOLUMES = {
    "docker podman nerdctl finch": "volume rm|remove|prune, system prune --volumes, system reset,"
    " rm -v|--volumes, container rm|remove -v|--volumes, machine rm|reset,"
    " compose down|rm -v|--volumes|--volume",
    "docker-compose podman-compose sail": "down|rm -v|--volumes|--volume",
    "kubectl oc": "delete pvc|pvc/*|pvc,*|*,pvc*|pv|pv/*|persistentvolume*|ns|ns/*|namespace*",
    "supabase": "stop --no-backup",
    "ddev": "delete --omit-snapshot|-O, stop --remove-data|-R --omit-snapshot|-O",
    "lando": "destroy",
    "colima minikube limactl": "delete",
    "fly flyctl railway": "volumes|volume|vol destroy|delete|rm",
}

_CLOUD_STORES = "projects|instances|databases|buckets|disks|clusters|repositories|snapshots|backups"
HOSTED = {
    "gh": "repo|release|project|gist delete, release delete-asset",
    "glab tea": "repo|repos|project|release|releases delete",
    "hf huggingface-cli": "repo|repos delete",
    "aws": "s3 rb, s3 rm --recursive, s3 sync * s3://* --delete,"
    " s3api delete-bucket|delete-objects,"
    " rds|docdb|neptune delete-db-instance|delete-db-cluster|delete-db*-snapshot,"
    " * delete-table|delete-repository|delete-stack|delete-volume|delete-snapshot|delete-app"
    "|delete-file-system|delete-cache-cluster|delete-replication-group|delete-user-pool"
    "|delete-backup-vault, redshift delete-cluster, ec2 terminate-instances",
    "gcloud": f"** {_CLOUD_STORES} delete, ** storage rm -r|-R|--recursive, storage rm *[*]*,"
    " storage rsync --delete-unmatched-destination-objects",
    "gsutil": "rb, rm -r|-R, rm *[*]*, rsync -d",
    "az": "group|acr|vm|disk|cosmosdb|webapp|repos delete, storage account|container|share delete,"
    " storage blob delete-batch, devops project delete,"
    " sql|postgres|mysql|cosmosdb|acr ** db|database|server|flexible-server|repository delete",
    "azd": "down",
    "doctl": "databases|database|db|apps|projects|registry delete|rm,"
    " databases db delete, compute droplet|volume delete|rm",
    "hcloud linode-cli": "server|volume|linodes|volumes delete",
    "s3cmd": "rb, del|rm -r|--recursive",
    "mc": "rb, rm -r|--recursive",
    "rclone": "purge|delete|sync",
    "b2": "delete-bucket, bucket delete",
    "heroku": "destroy|apps:destroy|apps:delete|addons:destroy",
    "fly flyctl": "destroy, apps|app|postgres|pg|mpg|redis|storage destroy|delete|rm",
    "vercel vc": "project|projects rm|remove, rm|remove !--safe|-s|*.vercel.app*|dpl_*",
    "netlify ntl": "sites:delete",
    "railway": "delete, project|environment delete",
    "render": "services|postgres delete",
    "wrangler": "delete, r2 bucket delete, pages project delete, kv namespace delete,"
    " kv:namespace delete",
    "firebase": "projects:delete|hosting:sites:delete|firestore:databases:delete",
    "supabase": "projects delete, storage rm -r|--recursive",
    "neon neonctl": "projects|project delete",
    "atlas": "clusters|cluster|projects|project delete",
    "terraform tofu terragrunt": "destroy, run|run-all destroy, apply -destroy|--destroy",
    "pulumi cdk cdktf": "destroy",
    "serverless sls sst sam amplify": "remove|delete",
}

# These run the SQL in their arguments, their input or a file.
SQL_CLIENTS = {
    "psql pgcli mysql mariadb mycli mysqlsh sqlite3 litecli duckdb sqlcmd sqlplus usql": "",
    "clickhouse clickhouse-client cockroach cqlsh snowsql snow": "",
    "prisma": "db execute",
    "wrangler": "d1 execute",
    "supabase wp": "db query",
    "turso": "db shell",
    "pscale": "shell",
    "heroku": "pg:psql|psql",
    "bq": "query",
    "drush": "sql-query|sql:query|sqlq",
    "manage.py django-admin rails": "dbshell|dbconsole|db",
}

# These run code against a database. `CLEARING_CALLS` empty it, and are written without blanks.
CONSOLES = {
    "mongo mongosh redis-cli valkey-cli keydb-cli": "",
    "manage.py django-admin flask": "shell|shell_plus",
    "rails": "runner|r|console|c",
    "artisan": "tinker",
}
CLEARING_CALLS = (
    ".dropDatabase( .drop() .deleteMany({}) .deleteMany() .remove({}) .objects.all().delete()"
    " .drop_all( ::truncate() ').truncate()"
)

# These start another tool by its name, as `yarn prisma` and `php artisan` do.
STARTERS = (
    *("python", "node", "php", "ruby", "deno", "tsx", "ts-node", "yarn", "pnpm", "bun", "cargo"),
    *("symfony", "spring", "composer", "sail", "ddev", "lando"),
)
# These run a command on another machine or in a container. elsewhere.py says how.
CARRIERS = (
    "ssh docker podman nerdctl finch docker-compose podman-compose kubectl oc heroku railway fly"
    " flyctl gcloud vagrant ddev"
)
HTTP_CLIENTS = "curl gh glab http https xh"

TABLES = (FRAMEWORKS, DATABASES, VOLUMES, HOSTED, SQL_CLIENTS, CONSOLES)
PROGRAMS = frozenset(" ".join([*map(" ".join, TABLES), CARRIERS, HTTP_CLIENTS]).split())


def tool_name(word: str) -> str:
    """`prisma` for `node_modules/.bin/prisma` and for `prisma@6`."""
    return word.rpartition("/")[2].partition("@")[0]
