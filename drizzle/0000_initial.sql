CREATE TABLE "clock" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"epoch" uuid DEFAULT gen_random_uuid() NOT NULL,
	"generation" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "leases" (
	"name" text PRIMARY KEY NOT NULL,
	"token" uuid NOT NULL,
	"machine" text NOT NULL,
	"pid" integer NOT NULL,
	"heartbeat_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "schedule" (
	"task" text PRIMARY KEY NOT NULL,
	"due_at" timestamp with time zone NOT NULL,
	"failures" integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE TABLE "visits" (
	"domain" text PRIMARY KEY NOT NULL,
	"shard" integer NOT NULL,
	"worker" text NOT NULL,
	"is_granted" boolean DEFAULT false NOT NULL,
	"is_wanted" boolean DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE TABLE "changes" (
	"name" text COLLATE "C" NOT NULL,
	"changed_at" timestamp with time zone NOT NULL,
	"from_version" text COLLATE "C" NOT NULL,
	"to_version" text COLLATE "C" NOT NULL,
	"from_transports" text[] NOT NULL,
	"to_transports" text[] NOT NULL,
	"moves" text[] NOT NULL,
	CONSTRAINT "changes_name_changed_at_pk" PRIMARY KEY("name","changed_at")
);
--> statement-breakpoint
CREATE TABLE "documents" (
	"id" bigint PRIMARY KEY NOT NULL,
	"title" text COLLATE "C",
	"description" text COLLATE "C",
	"repository_url" text COLLATE "C",
	"distribution" text NOT NULL,
	"remote_transports" text,
	"registry_types" text[] COLLATE "C" NOT NULL,
	"remote_types" text[] NOT NULL,
	"package_types" text[] NOT NULL,
	"transports" text[] NOT NULL,
	"declares_credentials" boolean NOT NULL,
	"words" text COLLATE "C" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "entries" (
	"document_id" bigint PRIMARY KEY NOT NULL,
	"raw" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "lanes" (
	"id" integer PRIMARY KEY NOT NULL,
	"lane" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "mirror" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"registry_url" text,
	"latest_whole" boolean DEFAULT false NOT NULL,
	"history" text DEFAULT 'partial' NOT NULL,
	"current_at" timestamp with time zone,
	"synced_at" timestamp with time zone,
	"progress" jsonb,
	"is_mixed" boolean DEFAULT false NOT NULL,
	"failure" text,
	"checkpoint" timestamp with time zone,
	"walk" jsonb
);
--> statement-breakpoint
CREATE TABLE "packages" (
	"document_id" bigint NOT NULL,
	"position" integer NOT NULL,
	"registry_type" text COLLATE "C",
	"identifier" text COLLATE "C",
	"package_version" text COLLATE "C",
	"transport" text COLLATE "C",
	"url" text COLLATE "C",
	"declares_credentials" boolean NOT NULL,
	CONSTRAINT "packages_document_id_position_pk" PRIMARY KEY("document_id","position")
);
--> statement-breakpoint
CREATE TABLE "periods" (
	"name" text COLLATE "C" NOT NULL,
	"started_at" timestamp with time zone NOT NULL,
	"ended_at" timestamp with time zone,
	"version" text COLLATE "C" NOT NULL,
	"document_id" bigint NOT NULL,
	"status" text NOT NULL,
	"published_at" timestamp with time zone,
	CONSTRAINT "periods_name_started_at_pk" PRIMARY KEY("name","started_at")
);
--> statement-breakpoint
CREATE TABLE "remotes" (
	"document_id" bigint NOT NULL,
	"position" integer NOT NULL,
	"endpoint_id" uuid,
	"url" text COLLATE "C",
	"transport" text COLLATE "C",
	"transport_class" text NOT NULL,
	"declares_credentials" boolean NOT NULL,
	CONSTRAINT "remotes_document_id_position_pk" PRIMARY KEY("document_id","position")
);
--> statement-breakpoint
CREATE TABLE "servers" (
	"name" text COLLATE "C" PRIMARY KEY NOT NULL,
	"publisher" text COLLATE "C" NOT NULL,
	"first_published_at" timestamp with time zone,
	"summary" text NOT NULL,
	"generation" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "set_aside" (
	"hash" text PRIMARY KEY NOT NULL,
	"reason" text NOT NULL,
	"raw" text NOT NULL,
	"first_seen_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "sightings" (
	"name" text COLLATE "C" NOT NULL,
	"version" text COLLATE "C" NOT NULL,
	"raw" text,
	CONSTRAINT "sightings_name_version_pk" PRIMARY KEY("name","version")
);
--> statement-breakpoint
CREATE TABLE "unsorted" (
	"name" text COLLATE "C" NOT NULL,
	"position" integer NOT NULL,
	"raw" text NOT NULL,
	CONSTRAINT "unsorted_name_position_pk" PRIMARY KEY("name","position")
);
--> statement-breakpoint
CREATE TABLE "versions" (
	"name" text COLLATE "C" NOT NULL,
	"version" text COLLATE "C" NOT NULL,
	"document_id" bigint NOT NULL,
	"status" text NOT NULL,
	"is_latest" boolean NOT NULL,
	"published_at" timestamp with time zone,
	"updated_at" timestamp with time zone,
	"ended_at" timestamp with time zone,
	"states" jsonb NOT NULL,
	"hash" text NOT NULL,
	CONSTRAINT "versions_name_version_pk" PRIMARY KEY("name","version")
);
--> statement-breakpoint
CREATE TABLE "due_probes" (
	"endpoint_id" uuid PRIMARY KEY NOT NULL,
	"shard" integer NOT NULL,
	"urgency" integer NOT NULL,
	"declared_transports" text[] NOT NULL,
	"owners" text[] COLLATE "C" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "endpoints" (
	"id" uuid PRIMARY KEY NOT NULL,
	"url" text COLLATE "C" NOT NULL,
	"host" text COLLATE "C",
	"domain" text COLLATE "C",
	"is_template" boolean NOT NULL,
	"generation" bigint DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE TABLE "evidence" (
	"endpoint_id" uuid PRIMARY KEY NOT NULL,
	"probed_at" timestamp with time zone NOT NULL,
	"details" jsonb NOT NULL,
	"exchange" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "opt_outs" (
	"name" text COLLATE "C" PRIMARY KEY NOT NULL,
	"added_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "probes" (
	"endpoint_id" uuid NOT NULL,
	"started_at" timestamp with time zone NOT NULL,
	"ended_at" timestamp with time zone,
	"last_probed_at" timestamp with time zone NOT NULL,
	"probe_count" integer NOT NULL,
	"first_latency_ms" integer,
	"last_latency_ms" integer,
	"method_version" integer NOT NULL,
	"outcome" text NOT NULL,
	"reason" text COLLATE "C" NOT NULL,
	"spoken_transport" text,
	"era" text,
	"era_inferred" boolean,
	"protocol_version" text COLLATE "C",
	"sessions" boolean,
	"auth" text,
	"origin" text,
	"cors" text,
	"pkce_s256" boolean,
	"legacy_sse_works" boolean,
	CONSTRAINT "probes_endpoint_id_started_at_pk" PRIMARY KEY("endpoint_id","started_at")
);
--> statement-breakpoint
CREATE TABLE "recent_probes" (
	"endpoint_id" uuid PRIMARY KEY NOT NULL,
	"probes" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "sweep" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"started_at" timestamp with time zone,
	"done" integer DEFAULT 0 NOT NULL,
	"first_probe_at" timestamp with time zone,
	"first_ended_at" timestamp with time zone,
	"last_ended_at" timestamp with time zone,
	"pause" text,
	"rules" text
);
--> statement-breakpoint
ALTER TABLE "visits" ADD CONSTRAINT "visits_worker_leases_name_fk" FOREIGN KEY ("worker") REFERENCES "public"."leases"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "remotes_endpoint_id_index" ON "remotes" USING btree ("endpoint_id");--> statement-breakpoint
CREATE INDEX "servers_generation_name_index" ON "servers" USING btree ("generation","name");--> statement-breakpoint
CREATE INDEX "servers_publisher_index" ON "servers" USING btree ("publisher");--> statement-breakpoint
CREATE INDEX "due_probes_shard_index" ON "due_probes" USING btree ("shard");--> statement-breakpoint
CREATE INDEX "endpoints_generation_id_index" ON "endpoints" USING btree ("generation","id");